"""A naive model of libzset, which supplies the answers that Redis cannot."""
