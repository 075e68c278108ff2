"""These checks tell an operator what is wrong with an installation, and what to do about it."""
