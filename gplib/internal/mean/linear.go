package mean

var linear = polynomial("linear", "a line in the numeric inputs", 1)
