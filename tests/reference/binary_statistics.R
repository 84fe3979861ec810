# Simulated predictions of a binary outcome, and what R's packages make of them.
suppressMessages({library(pROC); library(rms); library(sandwich); library(metafor); library(pmsampsize)})
set.seed(11)
n <- 300
patient <- sample(120, n, replace = TRUE)
truth <- rnorm(120)[patient] + rnorm(n) - 0.6
y <- rbinom(n, 1, plogis(truth))
a <- round(plogis(1.3 * truth + rnorm(n, 0.3, 0.6)), 6)
b <- pmin(pmax(round(plogis(truth + rnorm(n)), 1), 0.05), 0.95)  # heavily tied
curve <- function(score, rows = TRUE) roc(y[rows], score[rows], direction = "<", quiet = TRUE)

discrimination <- lapply(list(a = a, b = b), function(score) {
  r <- curve(score)
  partial <- function(focus, correct) as.numeric(auc(r, partial.auc = c(0.95, 0.7),
    partial.auc.focus = focus, partial.auc.correct = correct))
  best <- coords(r, "best", transpose = FALSE)[1, ]
  list(interval = as.numeric(ci.auc(r)), variance = var(r),
       youden = c(best$sensitivity, best$specificity),
       specificity = c(partial("sp", FALSE), partial("sp", TRUE)),
       sensitivity = c(partial("se", FALSE), partial("se", TRUE)),
       partial_se = sqrt(var(roc(y, score, direction = "<", quiet = TRUE,
         partial.auc = c(0.95, 0.7)), method = "bootstrap", boot.n = 2000)))
})
paired <- roc.test(curve(a), curve(b), paired = TRUE)
unpaired <- roc.test(curve(a, 1:100), curve(b, 101:n), paired = FALSE)

agreement <- lapply(list(accuracy = y >= 0, sensitivity = y == 1, specificity = y == 0), function(rows) {
  counts <- table(((a >= 0.5) == y)[rows], ((b >= 0.5) == y)[rows])
  list(only_first = counts[2, 1], only_second = counts[1, 2],
       exact = binom.test(counts[2, 1], counts[2, 1] + counts[1, 2])$p.value,
       asymptotic = mcnemar.test(counts, correct = FALSE)$p.value)
})

lp <- qlogis(a)
tight <- glm.control(epsilon = 1e-13)
last <- function(fit) {
  k <- length(coef(fit))
  list(estimate = unname(coef(fit)[k]), se = sqrt(vcov(fit)[k, k]),
       clustered_se = sqrt(vcovCL(fit, cluster = patient)[k, k]))
}
knots <- rcspline.eval(lp, nk = 4, knots.only = TRUE)
spline <- glm(y ~ rcspline.eval(lp, knots, inclx = TRUE), binomial, control = tight)
errors <- abs(fitted(spline) - a)
ends <- predict(spline, data.frame(lp = range(lp)), se.fit = TRUE)
calibration <- list(
  calibration_intercept = last(glm(y ~ 1, binomial, offset = lp, control = tight)),
  calibration_slope = last(glm(y ~ lp, binomial, control = tight)),
  val_prob = as.list(val.prob(a, y, pl = FALSE)[c("Brier", "Eavg", "E90", "Emax")]),
  spline_errors = unname(c(mean(errors), quantile(errors, 0.9), max(errors))),
  lower_at_ends = unname(plogis(ends$fit - qnorm(0.975) * ends$se.fit)))

pooled <- function(estimate, se, test) {
  fit <- rma(qlogis(estimate), sei = se / (estimate * (1 - estimate)), test = test,
             control = list(threshold = 1e-12))
  new <- predict(fit, pi.type = "riley", transf = plogis)
  list(estimate = estimate, se = se, test = test, pooled = c(new$pred, new$ci.lb, new$ci.ub),
       prediction = c(new$pi.lb, new$pi.ub), tau_squared = fit$tau2, i_squared = fit$I2 / 100,
       q_p = fit$QEp, weights = unname(weights(fit)) / 100)
}
se <- c(0.03, 0.02, 0.05, 0.015, 0.04, 0.025)
pooling <- list()
for (estimate in list(c(0.72, 0.85, 0.66, 0.9, 0.8, 0.78), c(0.8, 0.81, 0.78, 0.8, 0.82, 0.79)))
  for (test in c("knha", "adhoc")) pooling <- c(pooling, list(pooled(estimate, se, test)))

sizes <- lapply(list(c(24, 0.174, 0.288), c(10, 0.04, 0.05), c(2, 0.5, 0.4)), function(x) list(
  parameters = x[1], prevalence = x[2], r_squared = x[3],
  n = unname(pmsampsize("b", csrsquared = x[3], parameters = x[1], prevalence = x[2])$results_table[1:3, 1])))
invisible(capture.output(from_auc <- pmsampsize("b", cstatistic = 0.8, parameters = 12, prevalence = 0.3)))

packages <- c("pROC", "rms", "sandwich", "metafor", "pmsampsize")
jsonlite::write_json(list(
  versions = c(R = R.version.string, lapply(setNames(nm = packages), function(p) format(packageVersion(p)))),
  data = list(y = y, a = a, b = b, patient = patient), discrimination = discrimination,
  paired = list(p = paired$p.value, interval = as.numeric(paired$conf.int)),
  unpaired_p = unpaired$p.value, mcnemar = agreement, calibration = calibration,
  pooling = pooling, sizes = sizes, size_from_auc = from_auc$sample_size
), "binary_statistics.json", digits = NA, auto_unbox = TRUE)
