class invalid (Optional[String, Integer] $a) {}
