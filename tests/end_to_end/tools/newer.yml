# Debian 12's Python has no -X perf, and its Go has the older of the two kinds of function table.
name: newer
channels: [conda-forge]
dependencies: [python>=3.13, go-nocgo>=1.26]
