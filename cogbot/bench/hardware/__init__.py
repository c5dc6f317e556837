"""Servo buses, turning bases and faulty heads, in lockstep."""
