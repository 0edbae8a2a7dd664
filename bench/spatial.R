# Local kriging for spatial.py: an exponential variogram with a nugget, and the nearest 30 rows.
# Usage: Rscript spatial.R TRAIN TEST OUT, where the tables have lon, lat and y.

arguments <- commandArgs(trailingOnly = TRUE)
train <- read.csv(arguments[1])
test <- read.csv(arguments[2])

# Flat coordinates, in degrees of latitude.
shrink <- cos(mean(train$lat) * pi / 180)
train$east <- train$lon * shrink
test$east <- test$lon * shrink

set.seed(1)
some <- train[sample(nrow(train), min(nrow(train), 10000)), ]
# Only the short distances matter here, and the default cutoff leaves the fit without a sill.
cutoff <- diff(range(train$lat)) / 10
empirical <- gstat::variogram(y ~ 1, ~ east + lat, some, cutoff = cutoff)
model <- gstat::fit.variogram(empirical, gstat::vgm(NA, "Exp", NA, NA))
p <- gstat::krige(y ~ 1, ~ east + lat, train, test, model, nmax = 30, debug.level = 0)

reach <- qnorm(0.975) * sqrt(p$var1.var)
out <- data.frame(mean = p$var1.pred, lower = p$var1.pred - reach, upper = p$var1.pred + reach)
write.csv(out, arguments[3], row.names = FALSE, quote = FALSE)
