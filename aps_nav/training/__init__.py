"""Imitation, adversarial training and adaptation to a site."""
