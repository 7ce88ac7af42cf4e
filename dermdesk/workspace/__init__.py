"""Patients, lesions and visits in an encrypted store."""
