"""The figures of Zulkifley and others (2014). Each row holds precision, recall, accuracy and AUC."""

BY_METHOD = {"paper": (0.6952, 0.7019, 0.79, 0.8235), "svm": (0.0957, 0.0865, 0.4, 0.3301)}
"""Tables 4 and 5."""
BY_FOLD = (
    (0.7009, 0.7212, 0.7967, 0.7818),
    (0.6863, 0.6731, 0.78, 0.8258),
    (0.7091, 0.75, 0.8067, 0.8182),
    (0.6832, 0.6635, 0.7767, 0.8206),
)
"""Tables 2 and 3."""
FALSE_SHARE, TRUE_SHARE = 32 / 196, 73 / 104
"""Of the other items and of the PET, that the white strips took for PET."""
