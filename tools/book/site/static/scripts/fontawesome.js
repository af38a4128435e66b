// Takes the place of the theme's 1.5 MB script, which redraws each icon as SVG and watches every
// change to the page. The theme's styles already show the same icons from a font.
