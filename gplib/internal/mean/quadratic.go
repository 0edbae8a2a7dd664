package mean

var quadratic = polynomial("quadratic", "a quadratic in the numeric inputs", 2)
