class broken ( {
