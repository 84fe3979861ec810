# Logistic regression, splines, formulas and the optimism bootstrap, on simulated rows.
suppressMessages({library(rms); library(sandwich); library(logistf); library(jsonlite)})
set.seed(11)
n <- 150
patient <- sample(60, n, replace = TRUE)
d <- data.frame(patient, x = round(rlnorm(n, 2, 0.5), 2), z = round(rnorm(n) + rnorm(60)[patient], 3),
                site = sample(c("a", "b", "c"), n, replace = TRUE))
d$y <- rbinom(n, 1, plogis(-4 + 2 * log(d$x) + d$z + rnorm(60)[patient]))
tight <- glm.control(epsilon = 1e-14, maxit = 100)

fit <- glm(y ~ x + z + site, binomial, d, control = tight)
spline <- glm(y ~ rcs(x, 4) + z, binomial, d, control = tight)
straight <- glm(y ~ x + z, binomial, d, control = tight)
formulas <- c("y ~ x * site", "y ~ x:site", "y ~ (x + z + site)^2", "y ~ site / z",
              "y ~ log(x) + I(z^2) + scale(z)", "y ~ x * z - x:z", "y ~ I(x > 8):site + I(x > 8)")

tied <- list(plain = d$x, short = d$x[1:40], floor = pmax(d$z, -0.5), both = pmin(pmax(d$z, -1), 1),
             ratings = rep(1:5, 30), counts = rpois(n, 6))
knots <- lapply(tied, function(x) list(x = x, knots = lapply(3:5, function(k)
  suppressWarnings(rcspline.eval(x, nk = k, knots.only = TRUE)))))

s <- d[1:50, ]
s$y[s$site == "c"] <- 1
precise <- logistf.control(maxit = 1000, lconv = 1e-10, gconv = 1e-10, xconv = 1e-10)
firth <- logistf(y ~ x + z + site, s, control = precise,
                 plcontrol = logistpl.control(maxit = 1000, lconv = 1e-9, xconv = 1e-9))

B <- 25
set.seed(5); drawn <- t(replicate(B, sample(n, replace = TRUE)))
set.seed(5); checked <- rms::validate(lrm(y ~ x + z + site, d, x = TRUE, y = TRUE, eps = 1e-10), B = B)

write_json(list(
  versions = sapply(c("stats", "rms", "sandwich", "logistf"), function(p) format(packageVersion(p)), simplify = FALSE),
  data = as.list(d),
  glm = list(coef = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))),
             p = unname(coef(summary(fit))[, 4]), deviance = deviance(fit),
             robust_se = unname(sqrt(diag(vcovCL(fit, cluster = ~patient)))),
             lr = drop1(fit, test = "LRT")$LRT[-1], lr_p = drop1(fit, test = "LRT")$`Pr(>Chi)`[-1]),
  spline = list(coef = unname(coef(spline)), nonlinear = deviance(straight) - deviance(spline)),
  formulas = sapply(formulas, function(f) unname(fitted(glm(as.formula(f), binomial, d, control = tight))), simplify = FALSE),
  knots = knots,
  firth = list(data = as.list(s), coef = unname(coef(firth)), lower = unname(firth$ci.lower),
               upper = unname(firth$ci.upper), p = unname(firth$prob),
               site_p = logistftest(firth, test = ~ site - 1, control = precise)$prob),
  validate = list(drawn = drawn - 1, auc = (checked["Dxy", "index.corrected"] + 1) / 2,
                  slope = checked["Slope", "index.corrected"], brier = checked["B", "index.corrected"])
), "logistic.json", digits = NA, auto_unbox = TRUE)
