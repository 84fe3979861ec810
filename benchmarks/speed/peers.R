# The R side of the benchmarks: Rscript peers.R PACKAGE WORK FOLDER.
# Each function takes the folder's matrices by name and returns a list of numbers.

# The rows of a resample, from how often each was drawn.
drawn <- function(counts) rep(seq_along(counts), counts)

lasso_cv <- function(x, y, counts, folds, ...) {
  rows <- drawn(counts)
  cv.glmnet(x[rows, ], y[rows], family = "binomial", foldid = folds[rows] + 1, ...)
}

# Five runs of 10-fold cross-validation, the one-SE penalty, and a LASSO in each bootstrap.
stability_runs <- function(x, y, counts, folds, bootstraps, ...) {
  runs <- lapply(1:ncol(folds), function(r) lasso_cv(x, y, counts, folds[, r], ...))
  losses <- sapply(runs, `[[`, "cvm")
  loss <- rowMeans(losses)
  se <- sqrt(rowMeans(sapply(runs, `[[`, "cvsd")^2))
  excess <- sweep(losses, 2, losses[which.min(loss), ])
  tied <- which.max(rowMeans(excess) <= apply(excess, 1, sd) / sqrt(ncol(folds)))
  penalty <- max(runs[[1]]$lambda[loss <= min(loss) + se[tied]])
  selected <- apply(bootstraps, 2, function(times) {
    rows <- drawn(times)
    glmnet(x[rows, ], y[rows], family = "binomial", lambda = penalty)$beta[, 1] != 0
  })
  list(penalty = penalty, selected = selected)
}

stability <- function(x, y, counts, folds, bootstraps, ...) {
  runs <- stability_runs(x, y, counts, folds, bootstraps)
  list(penalty = runs$penalty, frequency = rowMeans(runs$selected))
}

# At glmnet's usual tolerance, and with its interpolation, the choice can land one penalty off.
converged_stability <- function(x, y, counts, folds, bootstraps, ...) {
  path <- head(glmnet(x, y, family = "binomial")$lambda, 60)
  runs <- suppressWarnings(
    stability_runs(x, y, counts, folds, bootstraps, lambda = path, thresh = 1e-11)
  )
  list(penalty = runs$penalty, frequency = rowMeans(runs$selected))
}

tune_each <- function(x, y, bootstraps, folds, ...) {
  runs <- lapply(1:ncol(bootstraps), function(b) lasso_cv(x, y, bootstraps[, b], folds[, b]))
  list(penalties = sapply(runs, `[[`, "lambda.1se"))
}

# glmnet's usual tolerance leaves some features in that the converged fit drops.
converged_selections <- function(x, y, bootstraps, penalties, ...) {
  selected <- sapply(1:ncol(bootstraps), function(b) {
    rows <- drawn(bootstraps[, b])
    # At the first penalty of a path, rounding alone decides whether a feature enters.
    penalty <- penalties[b] * (1 + 1e-9)
    fit <- suppressWarnings(
      glmnet(x[rows, ], y[rows], family = "binomial", lambda = penalty, thresh = 1e-12)
    )
    fit$beta[, 1] != 0
  })
  list(frequency = rowMeans(selected))
}

# One replicate of the optimism bootstrap: select, merge near-copies, fit, and score every row.
replicate_fit <- function(x, y, counts, folds, bootstraps, ...) {
  rows <- drawn(counts)
  selected <- stability_runs(x, y, counts, folds, bootstraps)$selected
  free <- head(order(-rowSums(selected)), sum(rowSums(selected) > 0))
  kept <- integer()
  while (length(free)) {
    group <- free[abs(cor(x[rows, free[1]], x[rows, free])) >= 0.9]
    if (mean(colSums(selected[group, , drop = FALSE]) > 0) >= 0.5) kept <- c(kept, free[1])
    free <- setdiff(free, group)
  }
  design <- cbind(1, x[, kept])
  fit <- glm.fit(design[rows, , drop = FALSE], y[rows], family = binomial())
  list(score = design %*% coef(fit))
}

# One Rad-score: clip, standardise, and average a LASSO, tuned once, and a ridge of given precisions.
signature <- function(x, new, named, y, folds, precisions, ...) {
  started <- proc.time()
  position <- (nrow(x) - 1) * 0.05
  share <- (position - if (position %% 1 == 0) 0.5 else 0) / (nrow(x) - 1)
  limits <- apply(x, 2, quantile, c(share, 1 - share))
  clip <- function(values) t(pmin(pmax(t(values), limits[1, ]), limits[2, ]))
  design <- cbind(named, clip(x))
  model <- list(x = design, y = y[, 1], family = "binomial")
  if (ncol(y) == 2) {
    model <- list(x = design, y = survival::Surv(y[, 1], y[, 2]), family = "cox", cox.ties = "efron")
  }
  tuning <- list(foldid = folds[, 1] + 1, penalty.factor = c(0, rep(1, ncol(x))))
  spent <- system.time(run <- do.call("cv.glmnet", c(model, tuning)), gcFirst = FALSE)
  lasso <- run$glmnet.fit$beta[, which.min(run$cvm)]
  penalty <- sum(precisions) / ncol(design) / nrow(x)
  ridge <- do.call("glmnet", c(model, list(alpha = 0, lambda = penalty, penalty.factor = c(0, precisions))))
  list(
    lowest = min(run$cvm), score = clip(new) %*% (lasso + ridge$beta[, 1])[-1] / 2,
    tuning_share = spent[["user.self"]] / (proc.time() - started)[["user.self"]]
  )
}

ridge <- function(x, y, folds, ...) {
  list(penalty = cv.glmnet(x, y, family = "binomial", alpha = 0, foldid = folds[, 1] + 1)$lambda.min)
}

converged_ridge <- function(x, y, folds, penalties, ...) {
  run <- suppressWarnings(cv.glmnet(
    x, y, family = "binomial", alpha = 0, foldid = folds[, 1] + 1, lambda = penalties[, 1],
    thresh = 1e-10
  ))
  fit <- suppressWarnings(
    glmnet(x, y, family = "binomial", alpha = 0, lambda = min(penalties), thresh = 1e-14)
  )
  list(loss = run$cvm, risk = predict(fit, x, type = "response"))
}

harrell <- function(x, y, n_resamples, ...) {
  set.seed(1)
  y <- y[, 1]
  table <- validate(lrm(y ~ x, x = TRUE, y = TRUE), B = n_resamples[1])
  list(
    auc = (table["Dxy", c("index.orig", "index.corrected")] + 1) / 2,
    slope = table["Slope", "index.corrected"]
  )
}

delong <- function(y, a, b, ...) {
  curve <- function(score) roc(y[, 1], score[, 1], levels = 0:1, direction = "<")
  list(z = roc.test(curve(a), curve(b), paired = TRUE, method = "delong")$statistic)
}

combat <- function(features_by_rows, batch, ...) {
  list(harmonised = suppressMessages(ComBat(features_by_rows, batch[, 1])))
}

forest_src <- function(x, time, status, trees, leaf, tried, threads) {
  options(rf.cores = threads[1], mc.cores = threads[1])
  fit <- rfsrc(
    Surv(time, status) ~ ., data.frame(x, time, status),
    ntree = trees[1], nodesize = leaf[1], mtry = tried[1], samptype = "swr", seed = -1
  )
  list(score = fit$predicted.oob)
}

forest_ranger <- function(x, time, status, trees, leaf, tried, threads) {
  fit <- ranger(
    x = data.frame(x), y = survival::Surv(time[, 1], status[, 1]),
    num.trees = trees[1], min.bucket = leaf[1], mtry = tried[1], num.threads = threads[1], seed = 1
  )
  list(score = rowSums(fit$chf))
}

arguments <- commandArgs(trailingOnly = TRUE)
suppressPackageStartupMessages(library(arguments[1], character.only = TRUE))
setwd(arguments[3])
files <- list.files(pattern = "[.]in$")
inputs <- lapply(setNames(files, sub("[.]in$", "", files)), function(file) {
  values <- readBin(file, "double", file.size(file) / 8)
  matrix(values[-(1:2)], values[1], values[2])
})

# Quick work is repeated, and its best time kept, as in timing.py.
cpu <- wall <- numeric()
while (sum(cpu) < 2 && length(cpu) < 5) {
  spent <- system.time(answer <- do.call(arguments[2], inputs))
  cpu <- c(cpu, spent[["user.self"]] + spent[["sys.self"]])
  wall <- c(wall, spent[["elapsed"]])
}
answer$seconds <- c(min(cpu), min(wall))
for (name in names(answer)) writeBin(as.double(answer[[name]]), paste0(name, ".out"))
