# Fits one model for models.py, and prints its estimates under gpnb's names.
# Usage: Rscript models.R CASE FILE

arguments <- commandArgs(trailingOnly = TRUE)
d <- read.csv(arguments[2])

coefficient <- function(m, theirs, ours = theirs) {
  table <- coef(summary(m))
  row <- (if (is.list(table)) table$cond else table)[theirs, ]
  setNames(list(row[[1]], row[[2]]), c(ours, paste(ours, "sd")))
}

herds <- cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)
seizures <- y ~ lbase + trt + lage + V4

cases <- list(
  slopes = function() {
    m <- lme4::lmer(Reaction ~ Days + (Days || Subject), d)
    sds <- as.data.frame(lme4::VarCorr(m))$sdcor
    c(coefficient(m, "Days"), list(`0.sf` = sds[1], `1.sf` = sds[2], `3.sn` = sds[3]))
  },
  trials = function() {
    m <- glmmTMB::glmmTMB(herds, d, binomial, REML = TRUE)
    c(coefficient(m, "factor(period)2", "period[2]"), list(`0.sf` = exp(m$fit$par[[1]])))
  },
  trials_ml = function() {
    m <- lme4::glmer(herds, d, binomial)
    c(coefficient(m, "factor(period)2", "period[2]"), list(`0.sf` = m@theta))
  },
  kriging = function() {
    range <- nlme::corExp(c(200, 0.2), ~ x + y, nugget = TRUE)
    m <- nlme::gls(log(zinc) ~ sqrt(dist), d, range)
    l <- coef(m$modelStruct$corStruct, unconstrained = FALSE)[["range"]]
    c(coefficient(m, "sqrt(dist)"), list(`0.l` = l))
  },
  exposure = function() {
    rate <- incidents ~ type + factor(year) + factor(period) + offset(log(service))
    coefficient(glm(rate, poisson, d), "typeB", "type[B]")
  },
  overdispersion = function() {
    m <- glmmTMB::glmmTMB(seizures, d, glmmTMB::nbinom2, REML = TRUE)
    c(coefficient(m, "lbase"), list(lik.size = sigma(m)))
  },
  overdispersion_ml = function() {
    m <- MASS::glm.nb(seizures, d)
    c(coefficient(m, "lbase"), list(lik.size = m$theta))
  }
)

invisible(suppressWarnings(lapply(c("lme4", "glmmTMB"), loadNamespace)))
time <- system.time(estimates <- cases[[arguments[1]]]())
cat(jsonlite::toJSON(c(estimates, seconds = time[["elapsed"]]), auto_unbox = TRUE, digits = NA))
