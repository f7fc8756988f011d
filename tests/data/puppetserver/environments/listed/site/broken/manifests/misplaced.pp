class elsewhere {}
