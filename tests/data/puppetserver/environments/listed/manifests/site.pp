class in_site ($a = 1) {}
node default {}
