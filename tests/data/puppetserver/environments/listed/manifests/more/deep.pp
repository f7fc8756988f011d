define no_class ($a = 1) {}
