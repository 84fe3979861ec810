# ComBat from Bioconductor's sva (Debian: r-bioc-sva), on simulated features.
suppressMessages(library(sva))
set.seed(3)
n <- 30
p <- 8
batch <- sample(rep(c("A", "B", "C"), c(14, 10, 6)))
age <- round(rnorm(n, 60, 8) + 4 * (batch == "B"))
stage <- sample(c("I", "II", "III"), n, replace = TRUE)
x <- sapply(seq_len(p), function(j) {
  shift <- setNames(rnorm(3), c("A", "B", "C"))
  scale <- setNames(exp(rnorm(3, 0, 0.4)), c("A", "B", "C"))
  signif(10^(j - 4) * (9 + shift[batch] + scale[batch] * rnorm(n) + 0.05 * age + (stage == "II")), 6)
})
dimnames(x) <- NULL
mod <- model.matrix(~ age + stage)
harmonised <- function(values, ...) t(suppressMessages(ComBat(t(values), batch, ...)))

grid <- expand.grid(parametric = c(TRUE, FALSE), mean_only = c(TRUE, FALSE),
                    reference = c(TRUE, FALSE), covariates = c(TRUE, FALSE))
cases <- lapply(seq_len(nrow(grid)), function(i) with(grid[i, ], list(
  parametric = parametric, mean_only = mean_only, reference = reference, covariates = covariates,
  values = harmonised(x, par.prior = parametric, mean.only = mean_only,
                      ref.batch = if (reference) "B", mod = if (covariates) mod)
)))

constant <- x
constant[batch == "C", 2] <- 1
gap <- x
gap[4, 3] <- NA
jsonlite::write_json(list(
  versions = list(R = as.character(getRversion()), sva = as.character(packageVersion("sva"))),
  x = x, batch = batch, age = age, stage = stage, cases = cases,
  log = exp(harmonised(log(x))), constant = harmonised(constant), gap = harmonised(gap),
  kruskal = apply(gap, 2, function(values) kruskal.test(values, factor(batch))$p.value)
), "combat.json", digits = NA, auto_unbox = TRUE, na = "null")
