class broken::twice ($a, $a) {}
