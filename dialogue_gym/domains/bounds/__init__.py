"""Slots of numbers, prices or times of day, which are searched by a bound such as `<=20`."""
