"""Synthetic lesions and a synthetic registry, for trying DermDesk without patient data."""
