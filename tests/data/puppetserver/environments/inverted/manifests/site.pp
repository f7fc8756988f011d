class inverted (Integer[2, 1] $a) {}
