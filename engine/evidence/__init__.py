"""Scores and tests of significance."""
