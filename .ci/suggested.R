# Fails unless every suggested package can be loaded.

suggests <- strsplit(read.dcf("DESCRIPTION", "Suggests"), ",")[[1]]
invisible(lapply(trimws(sub("[(].*", "", suggests)), loadNamespace))
