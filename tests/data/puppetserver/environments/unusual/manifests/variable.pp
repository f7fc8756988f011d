class variable (Integer[$least] $a = 1, String $b = 'b') {}
