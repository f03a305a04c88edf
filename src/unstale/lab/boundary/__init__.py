"""The recognition method: which of a package's names, real and invented, does a model remember?"""
