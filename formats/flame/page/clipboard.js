// Copies text, and says whether it worked.
import {byId} from './dom.js';

/** @param {string} what @param {string} text */
export function copyText(what, text) {
  /** @param {ClipboardEvent} event */
  const fill = event => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  // navigator.clipboard is missing from a page that is served by plain HTTP, as a build's artifacts may be.
  document.addEventListener('copy', fill);
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  byId('copied').textContent = isCopied ? `Copied the ${what}` : 'The browser refused to copy';
}
