# Tabu search with BIC, from the R package bnlearn: Rscript run_tabu.R DATA SEED.
# The list holds 100 graphs, since with the default of 10 the result depends much on the order of the columns.
arguments <- commandArgs(trailingOnly = TRUE)
set.seed(as.numeric(arguments[2]) %% 2^31)
data <- read.csv(arguments[1], check.names = FALSE, stringsAsFactors = TRUE, na.strings = "")
data[] <- lapply(data, function(column) if (is.double(column)) c(scale(column)) else factor(column))
data <- data[sample(ncol(data))]

invisible(loadNamespace("bnlearn"))
seconds <- system.time(arrows <- bnlearn::arcs(bnlearn::tabu(data, tabu = 100)))[["elapsed"]]
quoted <- encodeString(arrows, quote = '"')
pairs <- paste(sprintf("[%s, %s]", quoted[, 1], quoted[, 2]), collapse = ", ")
cat(sprintf('{"directed": [%s], "seconds": %f}\n', pairs, seconds))
