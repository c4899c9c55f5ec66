"""The importer of DIHANA (Benedí et al. 2006)."""
