"""The HIS, BUDS and GP-SARSA managers. docs/managers.md describes them."""
