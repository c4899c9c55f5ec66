"""ConvLab's unified format, and the original files of MultiWOZ, which are first put into the same terms."""
