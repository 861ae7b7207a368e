"""From a plain table to abundances, ages, positions and names. Each column is used, or listed with the reason."""
