# Out-of-bag C of randomForestSRC, with its defaults, on two real cohorts that ship with both
# R's survival and scikit-survival. Only summaries are written.
library(survival)
library(randomForestSRC)
options(rf.cores = 1)

cohorts <- list(
  veteran = transform(veteran, celltype = factor(celltype)),
  gbsg = with(gbsg, data.frame(time = rfstime, status, age, meno, size, grade, nodes, pgr, er, hormon))
)
summarise <- function(d) {
  c_index <- sapply(1:5, function(seed) {
    set.seed(seed)
    forest <- rfsrc(Surv(time, status) ~ ., d, ntree = 500)
    concordance(Surv(d$time, d$status) ~ forest$predicted.oob, reverse = TRUE)$concordance
  })
  list(rows = nrow(d), events = sum(d$status), total_time = sum(d$time), c_index = c_index)
}
out <- lapply(cohorts, summarise)
out$versions <- sapply(c("survival", "randomForestSRC"), function(p) format(packageVersion(p)), simplify = FALSE)
jsonlite::write_json(out, "survival_forest.json", digits = NA, auto_unbox = TRUE)
