# Multinomial and proportional-odds regression, and multiclass AUCs, on simulated rows.
suppressMessages({library(nnet); library(ordinal); library(pROC); library(glmnet); library(sandwich)
                  library(jsonlite)})
set.seed(18)
simulate <- function(n) {
  patient <- sample(80, n, replace = TRUE)
  d <- data.frame(patient, x = round(rnorm(n, 5, 2), 2), z = round(rnorm(n) + rnorm(80)[patient], 2),
                  site = sample(c("a", "b", "c"), n, replace = TRUE))
  for (j in 1:4) d[[paste0("f", j)]] <- round(rnorm(n) + d$z / 2, 2)
  latent <- 0.4 * d$x + 0.7 * d$z + 0.6 * d$f1 + rnorm(80)[patient] + rlogis(n)
  d$grade <- cut(latent, c(-Inf, 0.5, 2, 3.5, Inf), c("I", "II", "III", "IV"))
  d
}
d <- simulate(160)
new <- simulate(80)

nominal <- function(formula) {
  multinom(formula, d, trace = FALSE, reltol = 1e-15, abstol = 0, maxit = 5000, Hess = TRUE)
}
m <- nominal(grade ~ x + z + site)
risks <- predict(m, new, "probs")
aucs <- multiclass.roc(new$grade, risks, direction = ">")
against_rest <- lapply(levels(d$grade), function(k) roc(new$grade == k, risks[, k], direction = "<", quiet = TRUE))

tight <- clm.control(gradTol = 1e-10)
o <- clm(grade ~ x + z + site, data = d, control = tight)
each <- nominal_test(clm(grade ~ x + z + site, data = d))
every <- anova(o, clm(grade ~ 1, nominal = ~ x + z + site, data = d, control = tight))

features <- as.matrix(d[paste0("f", 1:4)])
penalised <- function(alpha) {
  fit <- glmnet(features, d$grade, "multinomial", alpha = alpha, lambda = c(0.3, 0.2, 0.1),
                type.multinomial = "grouped", control = list(thresh = 1e-14))
  unname(predict(fit, features, s = 0.1, type = "response")[1:10, , 1])
}

write_json(list(
  data = d, new = new,
  multinomial = list(
    coefficients = unname(coef(m)), errors = unname(summary(m)$standard.errors), aic = m$AIC,
    site_test = deviance(nominal(grade ~ x + z)) - deviance(m), risks = unname(risks)),
  auc = list(
    hand_till = as.numeric(aucs$auc),
    pairs = unname(sapply(aucs$rocs, function(both) mean(sapply(both, auc)))),
    against_rest = sapply(against_rest, auc), errors = sqrt(sapply(against_rest, var))),
  ordinal = list(
    coefficients = unname(coef(o)), errors = unname(sqrt(diag(vcov(o)))), aic = AIC(o),
    robust = unname(sqrt(diag(vcovCL(o, cluster = seq_len(nrow(d)), type = "HC0")))),
    tests = drop1(o, test = "Chisq")$LRT[-1],
    odds = c(each$LRT[-1], every$LR.stat[2]), odds_p = c(each[["Pr(>Chi)"]][-1], every[["Pr(>Chisq)"]][2]),
    risks = unname(predict(o, new[c("x", "z", "site")])$fit)),
  glmnet = list(lasso = penalised(1), elastic_net = penalised(0.5), ridge = penalised(0)),
  versions = sapply(
    c("nnet", "ordinal", "glmnet", "pROC", "sandwich"), function(p) format(packageVersion(p)),
    simplify = FALSE)
), "classes.json", digits = 10, auto_unbox = TRUE, dataframe = "columns")
