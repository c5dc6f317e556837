"""Arguments, parameters, topics and graphs, each declared once as data.

Launch files may run under a Python without numba, so this package uses the standard library alone.
A name means the same in every node that has it, which lets any parameter be given as an argument.
"""
