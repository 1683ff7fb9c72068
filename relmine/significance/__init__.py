"""The test says whether a rule holds more often than chance would explain."""
