# The tests behind screen and table_one, on simulated rows.
suppressMessages({library(survival); library(pROC); library(jsonlite)})
set.seed(3)
n <- 80
d <- data.frame(y = rbinom(n, 1, 0.45), arm = sample(c("a", "b", "c"), n, replace = TRUE),
                rare = sample(c("p", "q", "r"), n, replace = TRUE, prob = c(0.7, 0.2, 0.1)),
                time = ceiling(rexp(n, 0.1)))
d$smooth <- rnorm(n) + 0.6 * d$y
d$tied <- round(rnorm(n) - 0.5 * d$y)
features <- sapply(c("smooth", "tied"), function(name) {
  x <- d[[name]]
  list(p = suppressWarnings(wilcox.test(x ~ d$y, exact = name == "smooth")$p.value),
       auc = as.numeric(ci.auc(roc(d$y, x, direction = "<", quiet = TRUE))),
       mean_event = mean(x[d$y == 1]), sd_other = sd(x[d$y == 0]))
}, simplify = FALSE)
write_json(list(
  versions = sapply(c("stats", "survival", "pROC"), function(p) format(packageVersion(p)), simplify = FALSE),
  data = as.list(d), features = features,
  quartiles = unname(quantile(d$smooth, c(0.25, 0.5, 0.75))),
  welch = t.test(smooth ~ y, d)$p.value, welch_anova = oneway.test(smooth ~ arm, d)$p.value,
  kruskal = kruskal.test(tied ~ arm, d)$p.value, pearson = chisq.test(d$y, d$arm)$p.value,
  fisher = fisher.test(d$arm, d$rare)$p.value,
  log_rank = survdiff(Surv(time, y) ~ arm, d)$pvalue,
  trend = summary(coxph(Surv(time, y) ~ rank(smooth), d, ties = "exact"))$sctest[["pvalue"]]
), "group_tests.json", digits = NA, auto_unbox = TRUE)
