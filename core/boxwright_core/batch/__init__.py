"""Detecting in many scans: on this machine's cores or on a cluster, with a record that resumes."""
