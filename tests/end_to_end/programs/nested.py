"""Spends its time under two calls."""
import time


def inner():
    return sum(number * number for number in range(2000))


def outer():
    end = time.process_time() + 0.4
    while time.process_time() < end:
        inner()


outer()
