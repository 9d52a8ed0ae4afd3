"""The experiments of the APS paper, from training to its tables and figures."""
