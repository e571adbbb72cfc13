"""Run Julia: one bridge for functions, under the plain program or juliacall, and scripts."""
