# Doubles a number.
function demo::twice(Integer $number) >> Integer {
  $number * 2
}
