# Builds the benchmark from the core alone: no R, Rcpp or OpenCL headers. It
# leaves out equations and classes, the only users of Armadillo.
CORE = ../../src/core
BUILD = build
CXXFLAGS = -O2

FOLDERS = util data tree loss search search/greedy source/memory source/gpu fit
LEFT_OUT = linear_algebra linear_error linear_search loss_bound row_sums segments \
  class_splitter splitter
SOURCES = $(CORE)/leaf/leaf_model.cpp \
  $(filter-out $(addprefix %/,$(LEFT_OUT:=.cpp)),$(wildcard $(FOLDERS:%=$(CORE)/%/*.cpp)))
OBJECTS = $(SOURCES:$(CORE)/%.cpp=$(BUILD)/%.o)
COMPILE = mkdir -p $(@D) && $(CXX) -std=c++17 -pthread -I../../src -MMD -MP $(CXXFLAGS) -c $< -o $@

$(BUILD)/gpu-bench: $(BUILD)/main.o $(OBJECTS)
	$(CXX) -pthread $(CXXFLAGS) $^ -ldl -o $@

$(BUILD)/main.o: main.cpp
	$(COMPILE)

$(BUILD)/%.o: $(CORE)/%.cpp
	$(COMPILE)

-include $(OBJECTS:.o=.d) $(BUILD)/main.d
