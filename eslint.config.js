// scripts/lint runs this, with the packages of tests/end_to_end/tools.
const js = require('@eslint/js');
const globals = require('globals');

const PAGE = 'formats/flame/page/*.js';
const MARKUP = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'];

module.exports = [
  js.configs.recommended,
  {
    rules: {
      'eqeqeq': 'error',
      'max-lines-per-function': ['error', 80],
      'no-shadow': 'error',
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
  {ignores: [PAGE], languageOptions: {sourceType: 'commonjs', globals: globals.node}},
  // Some of the tests' functions run in the page.
  {files: ['tests/end_to_end/flame_page/*.js'], languageOptions: {globals: globals.browser}},
  {
    files: [PAGE],
    languageOptions: {globals: globals.browser},
    rules: {
      // Names from a capture must stay text.
      'no-restricted-properties': ['error', ...MARKUP.map(property => ({property}))],
    },
  },
];
