"""Patients, their lesions and their visits."""
