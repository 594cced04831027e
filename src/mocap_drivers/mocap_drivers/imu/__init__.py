"""Inertial sensors on serial ports, WitMotion and Xsens MTi, alone or worn as a suit."""
