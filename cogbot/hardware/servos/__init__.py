"""Heads made of Dynamixel, Feetech or hobby servos, on a serial port."""
