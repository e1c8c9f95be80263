"""The analyses of Trinh et al. (2018) and Trinh's thesis (2023), for any corpus and any model."""
