# glmnet and stabs on small simulated data. Run from this folder: Rscript lasso.R
# glmnet's Cox fits need about a minute to converge this tightly.
library(glmnet)
library(stabs)
library(survival)
set.seed(20)

n <- 90
p <- 12
x <- matrix(rnorm(n * p), n) + rnorm(n)
score <- x[, 1] - 0.9 * x[, 2] + 0.7 * x[, 3]
x <- signif(sweep(x, 2, 10^seq(-1, 1, length.out = p), "*") + 3, 5)
y <- rbinom(n, 1, plogis(score))
time <- ceiling(6 * rexp(n, exp(score)) / (1 + rexp(n)))
status <- rbinom(n, 1, 0.75)
weights <- sample(c(0.5, 1, 2, 3), n, replace = TRUE)
factors <- c(1, 2, 0.5, 0, rep(1, p - 4))
folds <- sample(rep(1:5, n / 5))

# cv.glmnet scores Cox folds with Breslow's ties whatever it fitted, so its times here have none.
untied <- time + (1:n) / 1000

arguments <- function(family, weighted, times = time, thresh = 1e-16) list(
  x = x, y = if (family == "cox") Surv(times, status) else y, family = family,
  weights = if (weighted) weights else rep(1, n),
  penalty.factor = if (weighted) factors else rep(1, p),
  cox.ties = "efron", control = list(thresh = thresh, maxit = 1e8)
)

penalties <- c(0.1, 0.03, 0.005)
fits <- list()
tuned <- list()
for (family in c("binomial", "cox")) for (weighted in c(FALSE, TRUE)) {
  given <- arguments(family, weighted)
  for (alpha in c(1, 0.4, 0)) {
    fit <- do.call(glmnet, c(given, list(alpha = alpha, lambda = penalties)))
    fits[[length(fits) + 1]] <- list(
      family = family, weighted = weighted, alpha = alpha,
      coefficients = unname(t(as.matrix(coef(fit))))
    )
  }
  given <- arguments(family, weighted, untied, thresh = 1e-14)
  sequence <- do.call(glmnet, given)$lambda[1:40]
  cv <- do.call(cv.glmnet, c(given, list(lambda = sequence, foldid = folds)))
  tuned[[length(tuned) + 1]] <- list(
    family = family, weighted = weighted, penalties = cv$lambda, loss = cv$cvm, se = cv$cvsd,
    min = cv$lambda.min, `1se` = cv$lambda.1se
  )
}

# With next to no penalty, the fit is coxph's.
groups <- rep(0:2, n / 3)
stratified <- coxph(Surv(time, status) ~ x + strata(groups), weights = weights, eps = 1e-11)

# Complementary pairs: each half keeps the last model on its path before one has over q features.
first_features <- function(x, y, q, ...) {
  fit <- glmnet(x, y, family = "binomial", control = list(dfmax = q + 3, thresh = 1e-14))
  list(selected = fit$beta[, which(fit$df > q)[1] - 1] != 0, path = NULL)
}
halves <- subsample(rep(1, n), B = 20)
colnames(x) <- paste0("x", 1:p)
pairs <- stabsel(
  x, y, fitfun = first_features, q = 3, cutoff = 0.75, folds = halves, B = 20,
  sampling.type = "SS", papply = lapply
)

bounds <- list()
for (size in c(57, 851)) for (cutoff in c(0.6, 0.75, 0.9)) for (limit in c(0.5, 1, 2)) {
  found <- stabsel_parameters(p = size, cutoff = cutoff, PFER = limit, B = 50, sampling.type = "SS")
  bounds[[length(bounds) + 1]] <- list(
    p = size, cutoff = cutoff, limit = limit, q = found$q, bound = found$PFER
  )
}

jsonlite::write_json(
  list(
    x = unname(x), y = y, time = time, status = status, weights = weights, factors = factors,
    folds = folds, penalties = penalties, fits = fits, tuned = tuned, bounds = bounds,
    untied = untied, groups = groups,
    coxph = list(coefficients = unname(coef(stratified)), loglik = stratified$loglik),
    halves = t(halves), frequencies = unname(pairs$max),
    versions = sapply(c("glmnet", "stabs", "survival"), function(name) format(packageVersion(name)), simplify = FALSE)
  ),
  "lasso.json", digits = NA, auto_unbox = TRUE
)
