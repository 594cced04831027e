"""The pose codec of docs/protocol.md.

Its loops are compiled with numba: each joint is quantised against its decoded parent, and bits
are packed at varying widths, and neither is one array operation. Even the open-loop part takes
nine times as long in NumPy, for a message of 25 bodies. Every kernel and helper lives in this
folder, since a change to any file here is what renews numba's cache.
"""
