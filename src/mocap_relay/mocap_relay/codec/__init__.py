"""The pose codec of docs/protocol.md.

Its loops are compiled with numba: each joint is quantised against its decoded parent, and bits
are packed at varying widths, and neither is one array operation. Every kernel lives in this
package, because numba's cache does not notice a change in another file.
"""
