# The six ICCs, the one-way ICC with unequal numbers of raters, and the CCC, on simulated ratings.
set.seed(7)
n <- 25
ratings <- round(10 + rnorm(n, sd = 2) + matrix(rnorm(3 * n), n) + rep(c(0, 0.9, -0.4), each = n), 3)
six <- psych::ICC(ratings, lmer = FALSE)$results

long <- data.frame(subject = rep(seq_len(n), 3), value = c(ratings))[-sample(3 * n, 20), ]
squares <- anova(lm(value ~ factor(subject), long))

lin <- DescTools::CCC(ratings[, 1], ratings[, 2])
bias <- t.test(ratings[, 1], ratings[, 2], paired = TRUE)

jsonlite::write_json(
  list(
    ratings = ratings,
    six = list(estimate = six$ICC, lower = six$`lower bound`, upper = six$`upper bound`, p_value = six$p),
    long = long,
    unequal = list(f = squares$`F value`[1], p_value = squares$`Pr(>F)`[1], df = squares$Df),
    ccc = unlist(lin$rho.c, use.names = FALSE),
    bias = c(unname(bias$estimate), bias$conf.int),
    versions = sapply(c("psych", "DescTools"), function(p) as.character(packageVersion(p)), simplify = FALSE)
  ),
  "agreement.json", digits = NA, auto_unbox = TRUE, dataframe = "columns"
)
