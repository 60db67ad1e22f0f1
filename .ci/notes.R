# Fails unless the log of R CMD check is complete, and has nothing worse than
# the NOTEs below.
#
#   Rscript .ci/notes.R cartreg.Rcheck/00check.log

# By check, a pattern that its text must match.
accepted <- c(
  # It names the maintainer, and nothing else.
  "CRAN incoming feasibility" = "^Maintainer: [^\n]*$",
  # R compiles with debugging symbols, which are most of the library.
  "installed package size" = "^ *installed size is",
  # DESCRIPTION declares it. src/Makevars lists the sources with `wildcard`.
  "for GNU extensions in Makefiles" = "^GNU make is a SystemRequirements[.]$",
  # These are the flags of conda-forge's R, and none of ours.
  "compilation flags used" = "flag[(]s[)]:\\s+.-march=nocona.$",
  # The check on Debian's R runs without the frameworks, on purpose.
  "package dependencies" = "^Packages? suggested but not available",
  "Rd cross-references" = "^Packages? unavailable to check Rd xrefs"
)

log <- commandArgs(trailingOnly = TRUE)
stopifnot(any(startsWith(readLines(log), "Status: ")))
found <- tools::check_packages_in_dir_details(logs = log)
found <- found[!found$Status %in% c("OK", "INFO"), ]
known <- found$Status == "NOTE" &
  vapply(
    seq_len(nrow(found)),
    function(i) isTRUE(grepl(accepted[found$Check[i]], found$Output[i])),
    NA
  )
writeLines(sprintf("Accepted NOTE: %s", found$Check[known]))
writeLines(sprintf("Not accepted: %s in %s", found$Status, found$Check)[!known])
quit(status = as.integer(!all(known)))
