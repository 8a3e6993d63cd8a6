"""Files of distances, in which rows and sites go by their names.

sheet.py    a file's cells, as names and as numbers
wide.py     a matrix with a row for each row and a column for each site
pairs.py    a line for each distance: a matrix in long form, or a graph's edges
named.py    other files, that pick some of those rows or sites
source.py   one of the above as a data set
"""
