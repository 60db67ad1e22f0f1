# Checks the units of src/Makevars without building the package. Run it in a
# copy of src/, with one of the targets below.
include Makevars

headers := $(shell Rscript -e 'cat(R.home("include"), \
  file.path(find.package(c("Rcpp", "RcppArmadillo")), "include"))')
FLAGS = -std=c++17 $(PKG_CPPFLAGS) $(headers:%=-isystem %) \
  -Wall -Wextra -Wpedantic

.SECONDARY:

# R's table of entry points casts between function types.
units/entry.o: FLAGS += -Wno-cast-function-type

compile: $(OBJECTS)

units/%.o: units/%.cpp
	$(CXX) $(FLAGS) -Werror -c $< -o $@

# The analyzer reads included sources only from a file with such a name.
tidy: $(OBJECTS:units/%.o=tidy-%)

tidy-%: units/%.cpp
	sed '/RcppExports/d; s|$$|  // NOLINT|' $< >UnifiedSource-$*.cpp
	clang-tidy --quiet --header-filter='^([.]/|.*/src/)' UnifiedSource-$*.cpp -- $(FLAGS) -Wshadow
